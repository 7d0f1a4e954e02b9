console.log('live loads');
export let value = 1;
export const set = (v) => (value = v);
export default 'live';
